"""From a floor's survey points to a tensor of signal strengths."""
