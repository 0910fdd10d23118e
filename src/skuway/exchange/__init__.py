"""A folder tree on disk, FTP, FTPS or SFTP."""
