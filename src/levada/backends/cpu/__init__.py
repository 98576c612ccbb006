"""Running plans on this processor."""
