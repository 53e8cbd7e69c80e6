from infodemic.records.posts import Posts
from infodemic.sources.reader import each_input as each_input

joined_targets = Posts.joined


def name_of(posts: Posts) -> str:
    return posts.name
