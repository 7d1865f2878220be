"""What an operating system gives a program: its memory, a heap, system calls and files."""
