"""Labelled examples, from tasks, Hub data sets and users' files."""

TASK_HELP = "sst-phrase, sst5, sst3, sst2, yelp5, twitter, emoint, emoint-anger (or -fear, -joy, -sadness), emocontext."
