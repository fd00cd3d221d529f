# Every defaulted comparison would have the same comment, so it is added here and not in the headers.
/friend .*operator[<=>]*(.*) = default;$/s|$| ///< Compares every member.|
