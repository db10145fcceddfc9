"""The server: it collects surveys, trains, and hands models to phones.

running -> app -> api/ -> uploads, floors, frames, shelf, jobs -> tables, database
"""
