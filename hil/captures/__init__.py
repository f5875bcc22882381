"""What went over the wires in one drive, kept to be read and played again."""
