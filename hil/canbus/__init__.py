"""CAN: signals that a DBC file names, sent to the unit and read from it."""
