"""Work in other processes, and the limit on the threads of linear algebra."""
