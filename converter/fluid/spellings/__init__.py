"""What each old op is called now, with one file for each domain."""
