"""The learners of tables, and the preset `auto`."""
