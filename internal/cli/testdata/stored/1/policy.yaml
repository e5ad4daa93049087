off_limits: [Bank, "org.example.*"]
hide: [12 Elm Street]
rules:
  - allow: pay
    app: Shop
    up_to: $30
  - deny: pay
    over: $100
  - ask: send
    app: Messages
  - deny: all
    label: Log out
