"""One picture in, a result out."""
