note: blog
