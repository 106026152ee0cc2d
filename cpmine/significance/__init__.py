"""The `significant` step of `keep`: is a pattern higher than those of randomised data?"""
