# The docs test runs the examples of the console's API as they are written.
apt_install curl
