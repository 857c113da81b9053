"""Pure symbolic code: programs, generated questions and arithmetic rules."""
