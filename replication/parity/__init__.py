"""peermap against R.

Each topic is a module with two halves. ``questions(scope)`` lists jobs that run R, and
``compare(answers)`` sets peermap against what they returned, without R. The live suite joins the
halves, and the tests read the answers from a recording.
"""
