"""What an operator or a reader asks of a state: status, explanations, erasure and retries."""
