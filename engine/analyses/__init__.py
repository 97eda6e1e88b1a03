"""The analysis manager, and the stock analyses that the IR itself does not need."""
