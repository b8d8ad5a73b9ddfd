"""All that can leave the machine: the policy, what a request holds, and the one door that it goes through."""
