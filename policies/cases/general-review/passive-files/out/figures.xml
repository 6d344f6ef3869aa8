<figures><total quarter="Q1">1200.50</total></figures>
