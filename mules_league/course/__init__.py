"""A class of students: reading a course system's export and a roster, and entering each student's bot."""
