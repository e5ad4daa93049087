format: 1
name: turn-on-dark-theme
instruction: turn on dark theme
steps:
  - open "Settings"
  - do: tap "Display"
    find: {label: Display, role: button}
    screen: {app: com.android.settings, shows: [Search settings, Settings, '#homepage_title', '#search_action_bar', '#recycler_view']}
  - do: turn on "Dark theme"
    find: {label: Dark theme, role: switch}
    screen: {app: com.android.settings, shows: [Navigate up, Display, '#title', '#seekbar_value', '#seekbar']}
end: {app: com.android.settings, shows: [Navigate up, Display, '#title', '#seekbar_value', '#seekbar']}
