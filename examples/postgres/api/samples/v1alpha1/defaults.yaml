# A release whose tenant set nothing.
{}
