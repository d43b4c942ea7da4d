// A seeded single-table design with customers, orders and reviews.

const WORDS =
  "the a kettle teapot arrived quickly and works well but lid handle feels loose after two weeks of daily use would buy again glass steel boils quietly".split(
    " ",
  );

/** Returns `count` items as lines of plain JSON. */
export function generateShop(count) {
  let state = 1;
  const pickInteger = (limit) => (state = (state * 48271) % 2147483647) % limit;
  const pickText = (wordCount) =>
    Array.from({ length: wordCount }, () => WORDS[pickInteger(WORDS.length)]).join(" ");
  const pickTime = () => new Date(1.7e12 + pickInteger(5e7) * 1000).toISOString();
  const createAddress = () => ({
    street: `${pickInteger(200)} Harbour Road`,
    city: "Bristol",
    postal_code: `BS${pickInteger(40)} 5TY`,
  });
  const createLine = () => ({
    sku: `SKU-${pickInteger(9000)}`,
    title: pickText(5),
    quantity: 1 + pickInteger(4),
    unit_price: pickInteger(9000) / 100,
  });
  const generators = [
    (id) => ({
      sk: "PROFILE",
      email_address: `customer${id}@example.com`,
      is_subscribed: pickInteger(5) === 0,
      address: createAddress(),
    }),
    (id) => ({
      sk: `ORDER#${id}`,
      order_number: id,
      status: "shipped",
      coupon_code: null,
      shipping_address: createAddress(),
      lines: Array.from({ length: 2 + pickInteger(9) + pickInteger(9) }, createLine),
    }),
    (id) => ({
      sk: `REVIEW#${id}`,
      rating: 1 + pickInteger(5),
      body: pickText(30 + pickInteger(12) * pickInteger(12) * (1 + pickInteger(8))),
    }),
  ];
  const items = Array.from({ length: count }, (_, id) => ({
    pk: `CUSTOMER#${id - (id % 5)}`,
    ...generators[[0, 1, 1, 1, 2][id % 5]](id),
    created_at: pickTime(),
  }));
  return items.map((item) => `${JSON.stringify(item)}\n`).join("");
}
