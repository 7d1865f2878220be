"""The host side of a direct-launch program: its `main`, the ACL runtime, and the launches."""
