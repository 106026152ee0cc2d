"""The compiled searches and the threads that run them."""
