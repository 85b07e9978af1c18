"""The objects and functions that `symcausal` exports."""
