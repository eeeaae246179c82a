"""Makes reports. A report is one HTML page that needs no other file and no network."""
