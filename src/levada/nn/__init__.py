"""The math of networks, which every front end shares: layers, losses, initializers and update rules."""
