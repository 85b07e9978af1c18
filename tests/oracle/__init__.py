"""An independent judge of meaning. It shares no code with symcausal, and works by enumeration alone."""
