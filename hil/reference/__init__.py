"""The reference unit: any detector, as a program that reads real or emulated devices."""
