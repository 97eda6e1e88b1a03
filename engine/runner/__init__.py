"""One anchor through a list of stages. It knows stages only by their interface."""
