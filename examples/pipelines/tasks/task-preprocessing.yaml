task:
  type: bash
  command: echo "Tides for {{ ds }}"
