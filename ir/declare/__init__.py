"""What dialects are declared with. The stock ones use nothing else."""
