task:
  type: dummy
