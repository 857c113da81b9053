-- One end of the interval in paired_statistics: a root of the test's quadratic. With too few pages
-- there is no room for one, and every difference is possible.
CREATE OR REPLACE MACRO score_bound(total, n, squares, products, room, side) AS CASE
    WHEN room <= 0 THEN side
    ELSE (
        total * n - 3.841459 * products + side * sqrt(greatest(
            pow(total * n - 3.841459 * products, 2) - room * (total * total - 3.841459 * squares), 0
        ))
    ) / room
END
