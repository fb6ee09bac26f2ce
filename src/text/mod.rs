//! Text: the rope, selections, undo, highlighting and saving.
