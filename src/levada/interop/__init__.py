"""What spans the front ends: standing in for the original frameworks, and checking programs written for them."""
