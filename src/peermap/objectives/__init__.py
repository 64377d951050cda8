"""What the decision engine maximises."""
