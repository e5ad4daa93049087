
# Your answers of "always". Delete one to be asked again.
rules:
  - allow: grant
    app: "com.example.notes"
