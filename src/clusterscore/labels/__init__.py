"""From what people hold to integer codes: validation, joining by id, and the policies."""
