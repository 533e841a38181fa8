image: example.com/web:2
