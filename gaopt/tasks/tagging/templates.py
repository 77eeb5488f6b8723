"""The tagger's own templates."""

# The most useful ones come first.
TEMPLATES = """
tag[-1] lower[0] shape[0] usual[0] suffix3[0] lower[-1] lower[1] prefix3[0] suffix2[0]
shape[-1]+shape[0] shape[0]+shape[1] word[0] suffix4[0] usual[1]

lower[-2] lower[2] shape[-1] shape[1] shape[-2] shape[2] usual[-1] usual[2] suffix1[0] suffix5[0]
prefix1[0] prefix2[0] prefix4[0] prefix5[0] suffix2[-1] suffix2[1] suffix3[-1] suffix3[1] tag[-2]

tag[-2]+tag[-1] tag[-1]+shape[0] lower[-1]+lower[0] lower[0]+lower[1] shape[-1]+shape[0]+shape[1]
lower[-1]+shape[0] shape[0]+lower[1] shape[0]+usual[0] shape[0]+suffix2[0] usual[-1]+usual[0]
usual[0]+usual[1]
"""
# For each further column of the input.
COLUMN_TEMPLATES = "{0}[0] {0}[-1] {0}[1] {0}[-2] {0}[2] {0}[-1]+{0}[0] {0}[0]+{0}[1]"


def lexicon_templates(column: str) -> list[str]:
    """A lexicon ignores case, so its column is joined with the word's shape too."""
    shaped = f"{column}[0]+shape[0]", f"{column}[0]+shape[0]+shape[-1]", f"{column}[0]+usual[0]"
    return [*shaped, *COLUMN_TEMPLATES.format(column).split()]
