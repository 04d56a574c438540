task:
  type: bash
  command: echo "High water at ${PORT_NAME:-Bergen}"
