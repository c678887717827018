"""`league serve`: a thin layer of FastAPI on `League`, and a ladder that keeps the round robin topped up."""
