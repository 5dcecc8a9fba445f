"""What happens around the steps of training: keeping history, stopping early, and recovering from a blow-up."""
