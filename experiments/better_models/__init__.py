"""Does the search find better models than simple methods do?"""
