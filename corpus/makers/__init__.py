"""One module for each family of binary samples. The tests build their own files with them."""
