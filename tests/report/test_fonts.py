from gaopt.report.canvas import name_rows, new_axes, render


def picture_of(name):
    ax = new_axes()
    name_rows(ax, [name])
    return render(ax.figure, ["png"])["png"]


def test_letters_that_the_default_font_lacks_come_from_another():
    # Only matplotlib's STIX has these script capitals; as placeholders they would look alike.
    assert picture_of("\U0001d49c") != picture_of("\U0001d49e")
