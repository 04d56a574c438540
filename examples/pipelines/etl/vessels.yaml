source: raw_vessels
transformations:
  - CamelToSnake: [vesselId, vesselName, lengthM]
  - Trim: [vessel_name]
  - ToLong: [vessel_id]
  - ToDouble: [length_m]
  - ToDate: { format: dd/MM/yyyy, cols: [built] }
  - SHA256: { salt: harbour, cols: [skipper] }
  - InputFileTimestamp: { columnName: updated_on }
destination: vessels
