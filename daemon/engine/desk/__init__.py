"""What an examiner's desk asks of a state: the queue, precedents, curves and look-ups."""
