device: demo
model: builtin
planner: small
actor: builtin
edge: true
always_ask_actor: false
local_only: true
allow: [delete]
max_steps: 20
timeout: 10m
max_tokens: 50000
max_cost: 0.50
memory: read
helper: auto
screenshots: {keep_days: 7, max_megabytes: 64}
models:
  small:
    provider: ollama
    name: scripted
    context: 4096
    max_output: 512
  hosted:
    provider: openai
    name: example
    base_url: https://models.example.com/v1
    key_variable: EXAMPLE_KEY
    local: false
    vision: true
    input_price: 3
    output_price: 15
    profile: standard
    space: "1000"
    max_pixels: 500000
