"""Playing planned days out in SimPy, with delays, shared vehicles and full car parks."""
