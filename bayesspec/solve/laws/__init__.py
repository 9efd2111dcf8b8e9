"""Named laws and densities, beside the groups, tables and draws that the chance solver has."""
